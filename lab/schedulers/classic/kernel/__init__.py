"""The textbook disciplines: fifo, greedy, easy, sjf, srtf, las and drf."""
