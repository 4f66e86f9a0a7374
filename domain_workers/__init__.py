"""One domain: parsing, its index, its graph and its evidence channels."""
