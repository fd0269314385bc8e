import { spawn } from "node:child_process"
import { existsSync } from "node:fs"

const COMMAND = @COMMAND@
const CALL_COMMAND = @CALL_COMMAND@
// It is there only while a note has a guard.
const GUARD_SCRIPT = CALL_COMMAND.at(-5)
const GUARDED_TOOLS = ["bash", "shell", "powershell", "write", "edit", "multiedit", "patch", "apply_patch"]
const PATIENCE_MS = 10_000

const CANNOT_START = "kb could not start, so this session has no notes. If kb has moved, run `kb connect` again."
const told = new Set()
const variables = {}
// For each session, the files that its agent has worked on since the last prompt.
const touched = new Map()

// Gives kb's reply, or {} whatever goes wrong. kb's own hook always ends with status 0.
function ask(payload, [program, ...options] = COMMAND) {
  return new Promise((resolve) => {
    // Detached, because a headless client exits without waiting for the end of a turn to be reported.
    const env = { ...process.env, ...variables }
    const child = spawn(program, options, { stdio: ["pipe", "pipe", "ignore"], detached: true, env })
    const chunks = []
    const finish = (failure) => {
      clearTimeout(timer)
      const isNews = failure && "prompt" in payload && !told.has(payload.session_id)
      if (isNews) told.add(payload.session_id)
      resolve(isNews ? JSON.stringify({ systemMessage: CANNOT_START }) : Buffer.concat(chunks).toString())
    }
    const timer = setTimeout(() => {
      child.kill()
      finish()
    }, PATIENCE_MS)
    child.on("error", finish).on("close", finish)
    child.stdout.on("data", (chunk) => chunks.push(chunk))
    child.stdin.on("error", () => {}).end(JSON.stringify(payload))
  })
    .then((text) => JSON.parse(text) ?? {})
    .catch(() => ({}))
}

function askAboutPrompt(payload) {
  const files = touched.get(payload.session_id) ?? []
  touched.delete(payload.session_id)
  return ask({ ...payload, touched: files })
}

// Gives the reason to stop the call, if there is one. It never throws, since that would stop the call too.
async function askAboutCall(payload) {
  const file = payload.tool_input?.filePath ?? payload.tool_input?.path
  if (typeof file === "string") touched.set(payload.session_id, [...(touched.get(payload.session_id) ?? []), file].slice(-50))
  const isGuarded = GUARDED_TOOLS.includes(payload.tool_name) && existsSync(GUARD_SCRIPT)
  const reply = isGuarded ? await ask(payload, CALL_COMMAND) : {}
  return { reason: reply.hookSpecificOutput?.permissionDecisionReason, notice: reply.systemMessage }
}
