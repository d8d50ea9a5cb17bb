# First come, first served. The oldest waiting job starts if it fits; until then nothing behind it does.
scheduler: classic
discipline: fifo
