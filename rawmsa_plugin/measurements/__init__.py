"""What users know: files of measured distances, and structures that serve as templates."""
