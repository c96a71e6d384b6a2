# A function, plain or async, that takes dialogue_id, messages and knowledge_base.
class: ivcds.simulation.assistants.python.PythonAssistant
function: ???  # package.module:name or path/to/file.py:name
concurrency: 1  # calls in flight
timeout: 60  # seconds for each reply
