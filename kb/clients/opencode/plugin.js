// Made by `kb connect opencode`, and removed by `kb disconnect opencode`.
// OpenCode has no command hooks, so this passes its events to `kb hook opencode`.
// When kb has to replace this file, a copy with your edits is kept beside it.
import { spawn } from "node:child_process"
import { existsSync } from "node:fs"

const COMMAND = @COMMAND@
const CALL_COMMAND = @CALL_COMMAND@
// It is there only while a note has a guard.
const GUARD_SCRIPT = CALL_COMMAND.at(-5)
const GUARDED_TOOLS = ["bash", "write", "edit", "multiedit", "patch", "apply_patch"]
const PATIENCE_MS = 10_000

const CANNOT_START = "kb could not start, so this session has no notes. If kb has moved, run `kb connect` again."
const told = new Set()

// Gives kb's reply, or {} whatever goes wrong. kb's own hook always ends with status 0.
function ask(payload, [program, ...options] = COMMAND) {
  return new Promise((resolve) => {
    // Detached, because `opencode run` exits without waiting for the end of a turn to be reported.
    const child = spawn(program, options, { stdio: ["pipe", "pipe", "ignore"], detached: true })
    const timer = setTimeout(() => child.kill(), PATIENCE_MS)
    const chunks = []
    const finish = (failure) => {
      clearTimeout(timer)
      const isNews = failure && payload.hook_event_name === "chat.message" && !told.has(payload.session_id)
      if (isNews) told.add(payload.session_id)
      resolve(isNews ? JSON.stringify({ systemMessage: CANNOT_START }) : Buffer.concat(chunks).toString())
    }
    child.on("error", finish).on("close", finish)
    child.stdout.on("data", (chunk) => chunks.push(chunk))
    child.stdin.on("error", () => {}).end(JSON.stringify(payload))
  })
    .then(JSON.parse)
    .catch(() => ({}))
}

function show(client, message) {
  if (!message) return
  Promise.resolve().then(() => client.tui.showToast({ body: { message, variant: "info" } })).catch(() => {})
}

const hooks = (client, directory) => ({
  event: async ({ event }) => {
    if (event.type !== "session.idle" && event.type !== "session.compacted") return
    await ask({ hook_event_name: event.type, session_id: event.properties.sessionID, cwd: directory })
  },

  "chat.message": async ({ sessionID }, { message, parts }) => {
    if (!parts.length) return
    const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
    const prompt = typed.map((part) => part.text).join("\n")
    const reply = await ask({ hook_event_name: "chat.message", session_id: sessionID, cwd: directory, prompt })
    const text = reply.hookSpecificOutput?.additionalContext
    // `synthetic` hides the part from the person, and tells kb later that these were not their words.
    if (text) {
      const id = `${parts.at(-1).id ?? "prt_"}kb`
      parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text })
    }
    show(client, reply.systemMessage)
  },

  // Whatever is thrown here stops the call, so nothing but a denial may be.
  "tool.execute.before": async (input, output) => {
    if (!GUARDED_TOOLS.includes(input?.tool) || !existsSync(GUARD_SCRIPT)) return
    const call = { session_id: input.sessionID, cwd: directory, tool_name: input.tool, tool_input: output?.args }
    const reply = await ask({ hook_event_name: "tool.execute.before", ...call }, CALL_COMMAND)
    const reason = reply?.hookSpecificOutput?.permissionDecisionReason
    if (!reason) return
    show(client, reply.systemMessage)
    throw new Error(reason)
  },
})

export const Kb = async ({ client, directory }) => {
  // Before OpenCode lists its skills, so that a fresh clone has the project's from its first session.
  await ask({ hook_event_name: "load", cwd: directory })
  return hooks(client, directory)
}
