"""Each pretrained model: its source, checksum and licence, and the device that runs it."""
