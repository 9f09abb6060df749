"""The judges' score of each performance, summed from the columns and rows of its components."""
