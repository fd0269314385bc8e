"""The note format, and the gate through which every change to a note goes."""
