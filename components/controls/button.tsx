import clsx from "clsx";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import Link from "next/link";
import type { ComponentProps, ReactNode } from "react";
import { fileLink } from "@/components/data/sign-in";

const VARIANTS = {
  primary: "border-transparent bg-ink text-card hover:bg-ink/85",
  secondary: "border-edge bg-card text-ink hover:bg-sunken",
  ghost: "border-transparent text-muted hover:bg-sunken hover:text-ink",
};

interface Look {
  variant?: keyof typeof VARIANTS;
  small?: boolean;
  icon?: LucideIcon;
}

export function buttonClass({ variant = "secondary", small }: Look, iconOnly = false): string {
  return clsx(
    "inline-flex shrink-0 items-center justify-center gap-1.5 rounded-lg border font-medium whitespace-nowrap",
    "tap transition-colors disabled:pointer-events-none disabled:opacity-50 aria-disabled:opacity-50 [&>svg]:shrink-0",
    small ? "h-7 text-xs [&>svg]:size-3.5" : "h-9 [&>svg]:size-4",
    iconOnly ? "aspect-square" : small ? "px-2.5" : "px-3",
    VARIANTS[variant],
  );
}

interface ButtonProps extends Look, ComponentProps<"button"> {
  /** Given for a button that starts an action. It then takes a double click as one, and keeps the focus while it waits. */
  busy?: boolean;
}

/** With no children it is an icon button, and needs an `aria-label`. */
export function Button({ variant, small, icon: Icon, busy, className, children, ...rest }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      title={rest["aria-label"]}
      {...rest}
      aria-disabled={busy || undefined}
      onClick={(event) =>
        busy || (busy === false && event.detail > 1) ? event.preventDefault() : rest.onClick?.(event)
      }
      className={clsx(buttonClass({ variant, small }, !children), className)}
    >
      {busy ? <LoaderCircle className="motion-safe:animate-spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

type ButtonLinkProps = Look & ComponentProps<"a"> & { href: string };

export function ButtonLink({ variant, small, icon: Icon, className, children, ...rest }: ButtonLinkProps): ReactNode {
  const isFile = rest.href.startsWith("/api/");
  // The router would prefetch a file's address as if it were a page.
  const Anchor = isFile ? "a" : Link;
  return (
    <Anchor
      {...rest}
      href={isFile ? fileLink(rest.href) : rest.href}
      className={clsx(buttonClass({ variant, small }, !children), className)}
    >
      {Icon && <Icon />}
      {children}
    </Anchor>
  );
}
