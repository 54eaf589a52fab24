"""Edit a face: generator, inversion, directions, transfer and guard."""
