"""Which node and which device each pod gets."""
