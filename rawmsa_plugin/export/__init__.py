"""One small module for each tool's files, and the writer that serves any plugin's formats."""
