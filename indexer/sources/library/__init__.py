"""The manifest, and who may see which document."""
