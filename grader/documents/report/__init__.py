"""What a class learned, whether its variants were fair, and borrowed answers. For staff only."""
