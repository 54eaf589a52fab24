"""What the predictor sees of an ad: objects, faces, and image and text embeddings."""
