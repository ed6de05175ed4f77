-- For wrk. Arguments: the status expected; a text and how often each answer must hold it; for a POST, its body.
-- In the body, NONCE becomes 32 hex digits that differ for each request.
local threads = {}

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  status, marker, times, template = tonumber(args[1]), args[2], tonumber(args[3]), args[4]
  prefix, sent, wrong = args[5], 0, 0
end

function request()
  if template == "" then return wrk.format() end
  sent = sent + 1
  return wrk.format("POST", nil, nil, (template:gsub("NONCE", string.format("%s%08x", prefix, sent))))
end

local function count(text)
  local found, at = 0, text:find(marker, 1, true)
  while at do
    found, at = found + 1, text:find(marker, at + 1, true)
  end
  return found
end

function response(code, headers, body)
  if code ~= status or count(headers["Location"] or body) ~= times then
    wrong, sample = wrong + 1, code .. " " .. body:sub(1, 300)
  end
end

function done(summary, latency)
  local errors, thread = summary.errors, threads[1]
  local failed = thread:get("wrong") + errors.connect + errors.read + errors.write + errors.timeout
  if thread:get("sample") then io.stderr:write("Unexpected answer: ", thread:get("sample"), "\n") end
  print(summary.requests, failed, summary.duration / 1e6, latency:percentile(99) / 1e3)
end
