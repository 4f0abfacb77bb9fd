-- Counts each word of standard input.
local counts, total, distinct = {}, 0, 0
for line in io.lines() do
  for word in line:gmatch("[^ ]+") do counts[word] = (counts[word] or 0) + 1 end
end
for _, count in pairs(counts) do total, distinct = total + count, distinct + 1 end
print(total .. " words, " .. distinct .. " distinct")
