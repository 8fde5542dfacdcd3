"""Read class lists and sheets, as course sites and people write them."""
