#error This is for the graph engine.
