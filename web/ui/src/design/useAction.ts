import { type UseMutationOptions, useMutation } from "@tanstack/react-query";
import { useRef } from "react";

/**
 * A mutation that is sent once: `mutate` does nothing while an earlier call is under way. `isPending` cannot serve for
 * that, as it turns true only at a later render, and a second key press or click can come first.
 */
export function useAction<Reply, Input = void>(options: UseMutationOptions<Reply, Error, Input>) {
  const mutation = useMutation(options);
  const underWay = useRef(false);
  function mutate(input: Input) {
    if (underWay.current) return;
    underWay.current = true;
    const settled = () => {
      underWay.current = false;
    };
    mutation.mutateAsync(input).then(settled, settled);
  }
  return { ...mutation, mutate };
}
