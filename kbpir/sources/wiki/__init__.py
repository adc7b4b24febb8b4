"""Wikipedia: its dumps, its markup and the files published beside them."""
