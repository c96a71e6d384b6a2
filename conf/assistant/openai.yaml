# Any chat-completions server. The knowledge base goes into the system message.
class: ivcds.simulation.assistants.openai.ChatAssistant
url: https://api.openai.com/v1
model: ???
token_env: null  # the variable that holds the key; OPENAI_API_KEY is read for OpenAI alone
headers_env: null
system: >-
  You are the voice assistant of a car. Answer the driver briefly, from the knowledge base below and nothing else.
  If it lacks what the driver wants, say so. You can set routes and reminders: when you do, say so, with the details.
options: null  # further fields of the request, such as {temperature: 0, max_tokens: 100}
concurrency: 4  # requests in flight
timeout: 60  # seconds for each attempt
retries: 3
max_wait: 60  # the longest Retry-After that is waited for, in seconds
max_reply_bytes: 1000000
