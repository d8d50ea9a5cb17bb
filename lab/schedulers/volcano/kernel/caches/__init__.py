"""Fast paths of the actions. A cache may fail to skip useless work, but must never skip work that has an effect."""
