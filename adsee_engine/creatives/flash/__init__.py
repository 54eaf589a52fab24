"""Flash banners, read and drawn without running anything in them."""
