"""The second paper's click model: who clicks which ad, and where."""
