import { languageSchema, type Allowance, type Language, type Offer, type Profile, type Runtime } from "../../contract";

/** While the engine cannot be asked, each profile is offered as it is written, and a run then says what is wrong. */
export async function offerOf(allowance: Allowance, asking: Promise<Runtime[]>): Promise<Offer> {
  const runtimes = await asking.catch(() =>
    allowance.profiles.flatMap(({ name: profile, images }) =>
      languageSchema.options.map((language) => ({ profile, language, image: images[language], version: null })),
    ),
  );
  const runs = ({ name }: Profile, language: Language): boolean =>
    runtimes.some((runtime) => runtime.profile === name && runtime.language === language);
  // A profile is described by what its Python has, so it is no offer without that, unless no profile has Python.
  const withPython = allowance.profiles.filter((profile) => runs(profile, "python"));
  const profiles = withPython.length > 0 ? withPython : allowance.profiles.filter((profile) => runs(profile, "shell"));
  return { ...allowance, profiles, runtimes };
}
