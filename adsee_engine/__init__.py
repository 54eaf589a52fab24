"""AdSEE: learn what earns clicks, edit faces subtly, and test the result."""

import os

# torch's and numpy's idle threads spin by default. They take turns within one edit, so on a few
# cores each starves the other, and the dashboard too. Both read these once, when first imported.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
