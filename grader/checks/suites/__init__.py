"""Parts that are pytest suites. They need a project folder, so no single cell can show them."""
