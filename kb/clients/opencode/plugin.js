// Made by `kb connect opencode`, and removed by `kb disconnect opencode`.
// OpenCode has no command hooks, so this passes its events to `kb hook opencode`.
// When kb has to replace this file, a copy with your edits is kept beside it.
import { spawn } from "node:child_process"

const [program, ...options] = @COMMAND@
const PATIENCE_MS = 10_000

const CANNOT_START = "kb could not start, so this session has no notes. If kb has moved, run `kb connect` again."
const told = new Set()

// Gives kb's reply, or {} whatever goes wrong. kb's own hook always ends with status 0.
function ask(payload) {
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
    if (reply.systemMessage) {
      const toast = { body: { message: reply.systemMessage, variant: "info" } }
      Promise.resolve().then(() => client.tui.showToast(toast)).catch(() => {})
    }
  },
})

export const Kb = async ({ client, directory }) => {
  // Before OpenCode lists its skills, so that a fresh clone has the project's from its first session.
  await ask({ hook_event_name: "load", cwd: directory })
  return hooks(client, directory)
}
