-- Makes wrk check every answer. Its last line of output is: answers, failures, seconds, 99th percentile in ms.
-- Arguments: the status expected; a text, and how often each answer must hold it; a POST's body; 24 hex digits.
-- In the body, NONCE becomes those digits and 8 more that count the requests.
local threads = {}

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  status = tonumber(args[1])
  marker = args[2]
  times = tonumber(args[3])
  template = args[4]
  prefix = args[5]
  sent = 0
  wrong = 0
end

function request()
  if template == "" then return wrk.format() end
  sent = sent + 1
  local body = template:gsub("NONCE", string.format("%s%08x", prefix, sent))
  return wrk.format("POST", nil, nil, body)
end

local function count(text)
  local found = 0
  local at = text:find(marker, 1, true)
  while at do
    found = found + 1
    at = text:find(marker, at + 1, true)
  end
  return found
end

function response(code, headers, body)
  if code ~= status or count(headers["Location"] or body) ~= times then
    wrong = wrong + 1
    sample = code .. " " .. body:sub(1, 300)
  end
end

function done(summary, latency)
  local errors = summary.errors
  local thread = threads[1]
  local failed = thread:get("wrong") + errors.connect + errors.read + errors.write + errors.timeout
  if thread:get("sample") then io.stderr:write("Unexpected answer: ", thread:get("sample"), "\n") end
  print(summary.requests, failed, summary.duration / 1e6, latency:percentile(99) / 1e3)
end
