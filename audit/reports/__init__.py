"""An audit's report for people: in a terminal, as one HTML file, and as the manual of checks."""
