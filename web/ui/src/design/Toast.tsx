import { useEffect, useState } from "react";

const messages = new EventTarget();
const visibleMs = 5000;

export function toast(message: string) {
  messages.dispatchEvent(new CustomEvent("message", { detail: message }));
}

export function Toaster() {
  const [message, setMessage] = useState("");
  useEffect(() => {
    let timer = 0;
    const show = (event: Event) => {
      setMessage((event as CustomEvent<string>).detail);
      clearTimeout(timer);
      timer = window.setTimeout(() => setMessage(""), visibleMs);
    };
    messages.addEventListener("message", show);
    return () => messages.removeEventListener("message", show);
  }, []);
  return (
    <div className="toast" role="status">
      {message && <p>{message}</p>}
    </div>
  );
}
