"""Tables that the session keeps up to date for the fast paths. They ask no plugin, and decide nothing."""
