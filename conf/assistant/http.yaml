# A server that takes a POST of JSON for each turn.
class: ivcds.simulation.assistants.http.HttpAssistant
url: ???
request: null  # your own JSON, with $text, $messages, $dialogue_id, $session_id and $knowledge_base in it
text_path: text  # where the reply's text is, such as result.choices.0.speech
actions_path: actions  # where its tool calls are, if it has any
token_env: null  # the variable that holds a bearer token
headers_env: null  # other headers, each with the variable that holds its value: {X-Api-Key: MY_KEY}
concurrency: 4  # requests in flight
timeout: 60  # seconds for each attempt
retries: 3
max_wait: 60  # the longest Retry-After that is waited for, in seconds
max_reply_bytes: 1000000
