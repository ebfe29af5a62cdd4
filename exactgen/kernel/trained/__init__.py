"""The law of any network with up to two free inputs: linear regions, normal noise, and a final tanh or sigmoid."""
