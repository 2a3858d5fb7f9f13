"""A first look at the whole product, on a generated sample or on real files."""
