"""Import ads: a table, a folder or a zip, or a platform's export together with its files."""

from adsee_engine.workflows.importing.ad_table import ROLES
from adsee_engine.workflows.importing.run import ImportReport, import_ads, undo_import

__all__ = ["ROLES", "ImportReport", "import_ads", "undo_import"]
