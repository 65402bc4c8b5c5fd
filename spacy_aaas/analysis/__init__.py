"""What a linguist does with saved results: filter, count, report and check them."""
