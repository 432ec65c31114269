package snap

// Reset forgets what has been written, and keeps the memory for reuse.
func (w *Writer) Reset() { w.buf = w.buf[:0] }
