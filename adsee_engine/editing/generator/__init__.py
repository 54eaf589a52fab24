"""The non-commercial face generator, which can act out the expressions of a face edit."""
