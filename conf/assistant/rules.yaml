# A competent built-in assistant over the knowledge base, with a dial for faults.
class: ivcds.simulation.assistants.rules.RulesAssistant
faults: 0.0  # the chance that a reply is faulty
fault_kinds: [wrong_value, mishear, not_understood, refuse]
fault_in: null  # only in this kind of request, such as route or temperature
seed: 0  # null gives other faults in every run
