// Made by `kb connect opencode`, and removed by `kb disconnect opencode`.
// OpenCode has no command hooks, so this passes its events to `kb hook opencode`.
// When kb has to replace this file, a copy with your edits is kept beside it.
// @ASKING@

function show(client, message) {
  if (!message) return
  Promise.resolve().then(() => client.tui.showToast({ body: { message, variant: "info" } })).catch(() => {})
}

// OpenCode 1 calls this.
async function server({ client, directory: cwd }) {
  // Before OpenCode lists its skills, so that a fresh clone has the project's from its first session.
  await ask({ hook_event_name: "load", cwd })
  return {
    event: async ({ event }) => {
      if (event.type !== "session.idle" && event.type !== "session.compacted") return
      await ask({ hook_event_name: event.type, session_id: event.properties.sessionID, cwd })
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (!parts.length) return
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      const prompt = typed.map((part) => part.text).join("\n")
      const reply = await askAboutPrompt({ hook_event_name: "chat.message", session_id: sessionID, cwd, prompt })
      const text = reply.hookSpecificOutput?.additionalContext
      // `synthetic` hides the part from the person, and tells kb later that these were not their words.
      if (text) {
        const id = `${parts.at(-1).id ?? "prt_"}kb`
        parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text })
      }
      show(client, reply.systemMessage)
    },

    "tool.execute.before": async (input, output) => {
      const call = { session_id: input?.sessionID, cwd, tool_name: input?.tool, tool_input: output?.args }
      const { reason, notice } = await askAboutCall({ hook_event_name: "tool.execute.before", ...call })
      show(client, notice)
      if (reason) throw new Error(reason)
    },
  }
}

// kb knows OpenCode 2's events by their names in OpenCode 1.
const FORMER_NAMES = {
  "session.execution.succeeded": "session.idle",
  "session.execution.interrupted": "session.idle",
  "session.execution.failed": "session.idle",
  "session.compaction.ended": "session.compacted",
}

// OpenCode 2 calls this, once for each folder that its server works in.
async function setup(opencode) {
  const cwd = opencode.location.directory
  const sessions = new Set()
  // It never loads CLAUDE.md, so kb must not count on that.
  variables.OPENCODE_DISABLE_CLAUDE_CODE = "1"
  await ask({ hook_event_name: "load", cwd })

  await opencode.session.hook("prompt", async ({ sessionID, prompt, delivery }) => {
    sessions.add(sessionID)
    const payload = { hook_event_name: "chat.message", session_id: sessionID, cwd, prompt: prompt?.text }
    const reply = await askAboutPrompt(payload)
    const text = reply.hookSpecificOutput?.additionalContext
    if (text) await opencode.session.synthetic({ sessionID, text, delivery, resume: false }).catch(() => {})
  })

  await opencode.tool.hook("execute.before", async (event) => {
    const call = { session_id: event?.sessionID, cwd, tool_name: event?.tool, tool_input: event?.input }
    const { reason } = await askAboutCall({ hook_event_name: "tool.execute.before", ...call })
    if (reason) throw new Error(reason)
  })

  const unloading = new AbortController()
  const follow = async () => {
    for await (const { type, data } of opencode.event.subscribe({ signal: unloading.signal })) {
      if (!FORMER_NAMES[type] || !sessions.has(data?.sessionID)) continue
      ask({ hook_event_name: FORMER_NAMES[type], session_id: data.sessionID, cwd })
    }
  }
  follow().catch(() => {})
  return () => unloading.abort()
}

export default { id: "kb", server, setup }
