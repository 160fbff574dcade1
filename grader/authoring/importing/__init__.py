"""Making an assignment from an otter master notebook or an nbgrader source notebook."""
