"""What a person does on a page."""

import mimetypes


def button(page, name, **options):
    return page.get_by_role("button", name=name, **options)


def drop(page, files):
    """`files` holds each file's bytes by its name."""
    page.locator("input[type=file]").set_input_files(
        [
            {"name": name, "mimeType": mimetypes.guess_type(name)[0], "buffer": content}
            for name, content in files.items()
        ]
    )


def download(page, name):
    with page.expect_download() as started:
        button(page, name).click()
    return started.value.path().read_bytes()
