"""The words that carry a driver's request and add nothing to it."""

from ivcds.values import canonical

# A sentence made of these words and a goal's values cannot name a place, a day or a wish of its own.
_WORDS = """
a about actually add address again agenda all alright also am an and another any anytime are area around as assistant
at attend attendees attending available away awesome be being bring but by bye calendar called can car chance check
coming confirm could create date day details did direct direction distance do does doesnt dont during else expect
expected far find fine for forecast forecasted from get give go going gonna good goodbye gps great guide happen has
have having hello help helpful here hey hi how hows i id if ill im in info information interested is isnt it itll its
joining just kindly know let lets like list listed local locate located location look looking make map mark matter me
meant miles mind much my name navigate navigation need needed never no not of oh ok okay on one or out outside over
perfect pick place plan planned please predicted provide pull put reach remind reminder report room route said
schedule scheduled screen search see send set shall should show so some sorry sounds start supposed sure take taking
tell thank that thats the then there this time to traffic try understand up us use very want wanted way we weather
well what whats when whens where wheres which whichever who whos will with wonderful working would wrong yes you your
"""
CARRIERS = frozenset(canonical(word) for word in _WORDS.split())
