import { useQuery } from "@tanstack/react-query";
import { allPages, api, body, type Schemas } from "../api/client";
import { formatDuration, plural } from "../values/format";

export type Model = Schemas["Model"];

export function useModels() {
  return useQuery({
    queryKey: ["models"],
    queryFn: () => allPages((query) => body(api.GET("/v1/admin/models", { params: { query } }))),
  });
}

export interface Preset {
  label: string;
  baseUrl: string;
  hint?: string;
  contextTokens?: number;
}

export const presets: Preset[] = [
  { label: "OpenAI", baseUrl: "https://api.openai.com/v1" },
  { label: "Anthropic", baseUrl: "https://api.anthropic.com/v1" },
  { label: "Google Gemini", baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai" },
  {
    label: "Azure OpenAI",
    baseUrl: "https://RESOURCE.openai.azure.com/openai/v1",
    hint: "Put in your resource's name, or paste a deployment's URL. The model is the deployment's name.",
  },
  { label: "OpenRouter", baseUrl: "https://openrouter.ai/api/v1" },
  { label: "Groq", baseUrl: "https://api.groq.com/openai/v1" },
  { label: "Mistral", baseUrl: "https://api.mistral.ai/v1" },
  {
    label: "Ollama",
    baseUrl: "http://127.0.0.1:11434/v1",
    hint: "Ollama cuts long prompts silently. Start it with OLLAMA_CONTEXT_LENGTH set to the context below.",
    contextTokens: 16384,
  },
  {
    label: "LM Studio",
    baseUrl: "http://127.0.0.1:1234/v1",
    hint: "Load the model with the context below.",
    contextTokens: 16384,
  },
  { label: "vLLM", baseUrl: "http://127.0.0.1:8000/v1" },
];

export function describeTest({ model, duration_ms, prompt_tokens, completion_tokens }: Schemas["Turn"]) {
  const tokens = plural(prompt_tokens + completion_tokens, "token");
  return `${model} replied with a plan in ${formatDuration(duration_ms)}, using ${tokens}.`;
}
