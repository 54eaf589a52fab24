"""Remake every file in `editing/fitted/`. It takes about ten minutes on two cores."""

from adsee_engine.editing.fitting import fit_all
from adsee_engine.editing.generator import face_generator

if __name__ == "__main__":
    fit_all(face_generator())
