# Each of the four acts with the same chance.
kind: random
