-- Edits the quickstart as a user would. TestNeovim runs it after the configuration in the manual.

local function await(what, get)
  local result
  assert(vim.wait(120000, function()
    result = get()
    return result
  end), 'no ' .. what .. ' came; the diagnostics are ' .. vim.inspect(vim.diagnostic.get()))
  return result
end

local function first_diagnostic() return vim.diagnostic.get(0)[1] end
local function no_diagnostic() return first_diagnostic() == nil end
local function line() return vim.api.nvim_get_current_line() end

local function retype(old, new)
  assert(vim.fn.search('\\V' .. old, 'cw') > 0, old .. ' is not in the file')
  vim.api.nvim_set_current_line((line():gsub(vim.pesc(old), new)))
end

vim.cmd.edit('api/v1/types.go')
await('server', function() return vim.lsp.get_clients({ bufnr = 0 })[1] end)

-- A diagnostic, behind characters whose UTF-16 length is neither 1 nor their length in bytes.
retype('message="must be odd"', 'message="😀 ö",ratchett=false')
local found = await('diagnostic', first_diagnostic)
assert(line():sub(found.col + 1, found.end_col) == 'ratchett', vim.inspect(found))
retype(',ratchett=false', '')
await('end of the diagnostic', no_diagnostic)

-- A quick fix.
retype('+cel:immutable', '+cel:imutable')
assert(await('diagnostic', first_diagnostic).code == 'unknown-marker')
vim.lsp.buf.code_action({ apply = true })
await('quick fix', function() return line() == '\t// +cel:immutable' end)
await('end of the diagnostic', no_diagnostic)

-- A completion.
retype('+cel:format=url,schemes=https', '+cel:format=url,sch')
vim.o.virtualedit = 'onemore'
vim.fn.cursor(0, #line() + 1)
local answers = vim.lsp.buf_request_sync(0, 'textDocument/completion', vim.lsp.util.make_position_params(0, 'utf-16'), 120000)
local item = vim.iter(select(2, next(answers)).result.items):find(function(i) return vim.startswith(i.label, 'sch') end)
vim.lsp.util.apply_text_edits({ item.textEdit }, vim.api.nvim_get_current_buf(), 'utf-16')
assert(line() == '\t// +cel:format=url,schemes=', line())
retype('schemes=', 'schemes=https')

-- A manifest's error has the message that was typed above, and never saved.
vim.cmd('hide edit app.yaml')
vim.api.nvim_buf_set_lines(0, 0, -1, true, {
  'apiVersion: quickstart.example.com/v1', 'kind: App', 'metadata: {name: web}', 'spec:', '  source: Image', '  image: web', '  voters: 2',
})
found = await("manifest's error", first_diagnostic)
assert(found.lnum == 6 and found.message:find('😀 ö'), vim.inspect(found))

io.stdout:write('all done\n')
