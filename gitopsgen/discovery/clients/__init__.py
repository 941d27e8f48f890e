"""What sources and inventories share to reach a command, an API or a saved reply."""
