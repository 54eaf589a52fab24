"""Import ads: a table, a folder or a zip, or a platform's export together with its files."""

from adsee_engine.workflows.importing.ad_table import ROLES, ImportOptions
from adsee_engine.workflows.importing.run import ImportReport, import_ads

__all__ = ["ROLES", "ImportOptions", "ImportReport", "import_ads"]
