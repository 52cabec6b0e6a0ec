export const EIGHT_LOOPS = `for i in 1 2 3 4 5 6 7 8; do
  (while :; do :; done) &
  loops="$loops $!"
done
sleep 8
kill $loops
`;
