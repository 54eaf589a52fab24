"""Write an import's creatives into the workspace."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from adsee_engine.creatives import read_file
from adsee_engine.errors import InputError
from adsee_engine.jobs.queue import Progress
from adsee_engine.workflows.creatives import write_creative
from adsee_engine.workflows.importing.sources import Sources, open_sources
from db.queries.creatives import StoredCreative, add_creatives
from db.workspace import Workspace

DECODING_THREADS = 4


def store_files(workspace: Workspace, paths: Sequence[Path]) -> tuple[dict[str, str], list[str]]:
    """Store creatives without making ads of them. Their names by hash, and what was left out."""
    with open_sources(paths) as sources:
        written = write_files(workspace, sources, list(sources.files), None)
    with workspace.write() as connection:
        add_creatives(connection, written.values())
    tables = [f"{table.name} is a table. Import it instead." for table in sources.tables]
    names = {creative.content_hash: sources.files[path] for path, creative in written.items()}
    return names, [*sources.left_out, *tables]


def write_files(
    workspace: Workspace, sources: Sources, paths: Sequence[Path], progress: Progress | None
) -> dict[Path, StoredCreative]:
    def write(path: Path) -> StoredCreative:
        name = sources.files[path]
        return write_creative(workspace, read_file(path, name=name), name=name)

    written = {}
    pool = ThreadPoolExecutor(DECODING_THREADS)
    try:
        futures = {path: pool.submit(write, path) for path in paths}
        for done, (path, future) in enumerate(futures.items(), start=1):
            try:
                written[path] = future.result()
            except InputError as error:
                sources.left_out.append(str(error))
                sources.hashes.pop(path, None)
            if progress:
                progress(done, len(futures))
    finally:
        pool.shutdown(cancel_futures=True)
    return written
