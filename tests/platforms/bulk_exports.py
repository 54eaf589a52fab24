"""Made-up bulk exports, and what differs between a sheet's rows and theirs."""

import csv
import io
import zipfile

AD_ID = "120211112222333344"
META_AD = {
    "Campaign ID": "cg:120211112222333301",
    "Campaign Name": "Autumn",
    "Ad Set ID": "c:120211112222333302",
    "Ad Set Name": "Walkers",
    "Ad Set Time Start": "10/02/2026 03:05:00 pm",
    "Story ID": "s:120211112222333303",
    "Ad ID": f"a:{AD_ID}",
    "Ad Status": "ACTIVE",
    "Preview Link": "https://example.com/preview",
    "Ad Name": "Boots",
    "Title": "Boots for rain",
    "Body": ' - Dry feet,\n"always".\tCafe\u0301\xa0 ',
    "Link Description": "-",
    "Image Hash": "120211112222333304:ab12",
    "Image File Name": "",
    "Image Crops": "100x100: (0,0)-(600,600)",
    "Video Thumbnail URL": "",
    "Additional Image 1 Hash": "120211112222333304:cd34",
    "Video ID": "",
    "Video File Name": "",
    "Permalink": "https://example.com/post",
}
OF_ANY_COPY = {"Story ID", "Ad ID", "Ad Status", "Preview Link", "Ad Name", "Permalink"}
OF_A_PICTURE = {"Image Hash", "Image File Name", "Image Crops", "Additional Image 1 Hash"}


def saved_export(ads, *, encoding="utf-16", delimiter="\t"):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(ads[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(ads)
    return text.getvalue().encode(encoding)


def sheet_rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-16"), newline=""), delimiter="\t"))


def sheet_of(bundle):
    with zipfile.ZipFile(bundle.path) as archive:
        return sheet_rows(archive.read("bulk.csv"))


def differing(row, source):
    return {column for column in row | source if row.get(column) != source.get(column)}
