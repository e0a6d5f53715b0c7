"""The experiment of Griffiths, Austerweil and Berthiaume (2012), and sweeps of it."""
