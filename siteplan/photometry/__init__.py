"""Direct light from point sources: pure numerics, in feet, candelas, lumens and foot-candles."""
